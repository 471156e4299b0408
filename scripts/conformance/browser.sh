#!/bin/sh
# Stands in for a person who approves: it follows the login page's redirects back to ama.
exec "$BUN" --no-env-file -e 'await fetch(process.argv[1])' "$1"
