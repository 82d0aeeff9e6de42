# Copy to .github/workflows/, and fill in PACKAGES. When a tag is pushed, its block is added to
# the changelog.
name: data release
on:
  push:
    tags: ["**"]
permissions:
  contents: write
concurrency: data-release
env:
  # What pip installs. Add your DVC remote's plugin, such as dvc-s3, after a space.
  PACKAGES: binoc-vcs[dvc]@git+https://ADDRESS@REVISION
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
      - name: Install
        run: xargs pip install <<<"$PACKAGES"
      # Give this step the credentials of a private DVC remote.
      - name: Write the changelog and share the notes
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git binoc sync
          git binoc record --all --fetch
          git binoc sync
          git binoc changelog --releases --write --fetch
          # The config names the changelog file, so it is found by its markers.
          git grep -lz --untracked '^<!-- binoc-vcs:begin ' | xargs -0r git add --
          if ! git diff --cached --quiet; then
            git commit -m "Add $GITHUB_REF_NAME to the changelog"
            git push || { git pull --rebase && git push; }
          fi
