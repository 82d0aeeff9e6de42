# Copy to .github/workflows/, and fill in PACKAGES. Each pull request gets one comment that says
# what it does to the data, and fails if it damages any, or if any could not be checked.
# A fork's token cannot comment, so there the report is in the job summary alone.
name: data report
on: pull_request
permissions:
  contents: read
  pull-requests: write
env:
  # What pip installs. Add your DVC remote's plugin, such as dvc-s3, after a space.
  # It stands here because a fork's pull request gets no repository variables.
  PACKAGES: binoc-vcs[dvc]@git+https://ADDRESS@REVISION
jobs:
  report:
    runs-on: ubuntu-latest
    env:
      RANGE: ${{ github.event.pull_request.base.sha }}...${{ github.event.pull_request.head.sha }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install
        run: xargs pip install <<<"$PACKAGES"
      # Give this step and Check the credentials of a private DVC remote. Forks get no secrets.
      - name: Report
        run: git binoc-diff "$RANGE" --fetch --max-chars 60000 -o "$RUNNER_TEMP/report.md" >> "$GITHUB_STEP_SUMMARY"
      - name: Comment
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: |
          comments="repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments"
          ours='.user.login == "github-actions[bot]" and (.body | startswith("<!-- binoc-vcs:report -->"))'
          id=$(gh api --paginate "$comments" --jq ".[] | select($ours) | .id" | head -n 1)
          if [ -n "$id" ]; then
            gh api --method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/$id" --field "body=@$RUNNER_TEMP/report.md"
          else
            gh api "$comments" --field "body=@$RUNNER_TEMP/report.md"
          fi
      - name: Check
        if: ${{ !cancelled() }}
        run: git binoc check "$RANGE" --fetch --strict
