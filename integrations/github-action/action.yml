name: ama
description: Has ama review a pull request, or answer a prompt about it. The agent can only read the checkout.

inputs:
  release-url:
    description: The folder of release files to install ama from. Without it, the ama on the PATH is used.
  prompt:
    description: What to ask. The pull request's title, body and diff are added as data. Without it, the change is reviewed.
  focus:
    description: What a review should look at most.
  model:
    description: PROVIDER/ID. By default, the main model of the provider whose key is in the environment.
  config:
    description: The text of a config.json, for a provider of your own or more deny rules.
  max-cost:
    description: The limit in US dollars. Make it empty for a model with no known price.
    default: "2"
  max-time:
    description: The limit in seconds.
    default: "900"
  fail-on:
    description: Fails the step for a finding this severe or worse. It is high, medium, low or never.
    default: never
  comment-token:
    description: A token that may write to pull requests. With it, the answer is posted as a comment. The agent never gets it.

outputs:
  text:
    description: The answer, or the review in words. A stranger may have steered it, so never put it into a script.
  result-file:
    description: The path of ama's JSON result.

runs:
  using: node24
  main: main.js
