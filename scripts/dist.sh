#!/usr/bin/env bash
# Builds release archives into dist/, for make dist. Arguments are platforms, such as linux/amd64.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty)}
if [ $# -eq 0 ]; then
  set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
fi

# The licences of Go and of each linked module ask that their notices go with the program.
copy_notices() {
  local module dir
  {
    echo "go $(go env GOROOT)"
    go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/kubeskew
  } | sort -u | while read -r module dir; do
    mkdir -p "$1/$module"
    find "$dir/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
      -exec install -m 644 {} "$1/$module/" \;
  done
}

# An archive has no source, so the manual's links to a folder of it lead to the repository.
link_to_repository() {
  SOURCE=${GITHUB_SERVER_URL:-https://github.com}/${GITHUB_REPOSITORY:-kubeskew/kubeskew}/blob/$version \
    perl -pi -e 's{\]\(\.\./([^/)]+/)}{]($ENV{SOURCE}/$1}g' "$@"
}

rm -rf dist
for platform in "$@"; do
  name="kubeskew-$version-${platform/\//-}"
  echo "building $name"
  mkdir -p "dist/$name"
  GOOS=${platform%/*} GOARCH=${platform#*/} go build -ldflags="-s -w -X main.release=$version" -o "dist/$name/kubeskew" ./cmd/kubeskew
  cp -R CHANGELOG.md LICENSE README.md docs "dist/$name/"
  link_to_repository "dist/$name"/docs/*.md
  GOOS=${platform%/*} GOARCH=${platform#*/} copy_notices "dist/$name/licenses"
  tar -C dist -czf "dist/$name.tar.gz" "$name"
  rm -r "dist/$name"
done
(cd dist && shasum -a 256 -- *.tar.gz >SHA256SUMS)
