# Copy to .github/workflows/. When a tag is pushed, its block is added to CHANGELOG.md.
# Set the repository variable BINOC_VCS to where pip finds binoc-vcs, such as git+https://...
name: data release
on:
  push:
    tags: ["**"]
permissions:
  contents: write
concurrency: data-release
jobs:
  changelog:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install "${SOURCE:?Set the repository variable BINOC_VCS}"
        env:
          SOURCE: ${{ vars.BINOC_VCS }}
      - name: Write the changelog and share the notes
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git binoc sync
          git binoc record --all --fetch
          git binoc changelog --releases --write --fetch
          git add CHANGELOG.md
          git diff --cached --quiet || git commit -m "Add $GITHUB_REF_NAME to the changelog"
          git push
          git binoc sync
