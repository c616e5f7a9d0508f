# A GitHub Actions job that passes only when the branch's review is finished.
# Copy it to .github/workflows/, and set the repository variable ADIFF_SOURCE to adiff's git URL,
# as in git+https://HOST/OWNER/adiff@COMMIT. Sharing a review starts no run, so re-run the job then.
name: Review
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
      - name: Install adiff
        env:
          ADIFF_SOURCE: ${{ vars.ADIFF_SOURCE }}
        run: pipx install "$ADIFF_SOURCE"
      - name: Check the review
        env:
          BRANCH: ${{ github.head_ref }}
          BASE: ${{ github.base_ref }}
        run: |
          git checkout -q -B "$BRANCH"
          adiff share fetch
          adiff review check --base "origin/$BASE"
