# A GitHub Actions workflow that reviews each pull request. Set the variable AMA_RELEASE_URL and the secret.
name: Review

on: pull_request

permissions:
  contents: read

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Install ama
        shell: bash
        run: curl -fsSL "$AMA_RELEASE_URL/install.sh" | sh
        env:
          AMA_RELEASE_URL: ${{ vars.AMA_RELEASE_URL }}
      # In dont-ask mode it can read the repository and nothing else, whatever the change tells it to do.
      - name: Review the change
        shell: bash
        run: |
          git diff "origin/$GITHUB_BASE_REF...HEAD" |
            ~/.local/bin/ama -p "Review this change for faults." - \
              --permission-mode dont-ask --no-trust --max-cost 1 --max-time 600 >>"$GITHUB_STEP_SUMMARY"
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
