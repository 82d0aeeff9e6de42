# Copy to .github/workflows/. Each pull request gets one comment that says what it does to the
# data, and fails if it damages any. A fork's token cannot comment, so see the job summary there.
# Set the repository variable BINOC_VCS to where pip finds binoc-vcs, such as git+https://...
name: data report
on: pull_request
permissions:
  contents: read
  pull-requests: write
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
      - run: pip install "${SOURCE:?Set the repository variable BINOC_VCS}"
        env:
          SOURCE: ${{ vars.BINOC_VCS }}
      - name: Report
        run: git binoc-diff "$RANGE" --fetch --max-chars 60000 -o "$RUNNER_TEMP/report.md" >> "$GITHUB_STEP_SUMMARY"
      - name: Comment
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: |
          comments="repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments"
          id=$(gh api --paginate "$comments" --jq '.[] | select(.body | startswith("<!-- binoc-vcs:report -->")) | .id' | head -n 1)
          if [ -n "$id" ]; then
            gh api --method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/$id" --field "body=@$RUNNER_TEMP/report.md"
          else
            gh api "$comments" --field "body=@$RUNNER_TEMP/report.md"
          fi
      - name: Check
        run: git binoc check "$RANGE"
