#!/usr/bin/env bash
# Takes $KUBESKEW from the archive of the release $TAG of $REPOSITORY, unless the cache has brought it.
# What cannot be downloaded is left for build.sh to build. What does not match its checksum ends the job.
set -euo pipefail

if [[ -x $KUBESKEW ]]; then
	exit 0
fi

# The runner says Linux or macOS, and X64 or ARM64.
platform=$(echo "$RUNNER_OS-$RUNNER_ARCH" | tr '[:upper:]' '[:lower:]' | sed 's/macos/darwin/; s/x64/amd64/')
name=kubeskew-$TAG-$platform
archive=$name.tar.gz
release=$GITHUB_SERVER_URL/$REPOSITORY/releases/download/$TAG

scratch=$(mktemp -d "$RUNNER_TEMP/kubeskew-download.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

for file in SHA256SUMS "$archive"; do
	if ! curl --fail --silent --show-error --location --retry 3 --max-time 120 --output "$file" "$release/$file"; then
		echo "::notice title=kubeskew::$release/$file could not be downloaded, so kubeskew is built from its source."
		exit 0
	fi
done

# Containers have sha256sum, and macOS has shasum.
sum=$(sha256sum "$archive" 2>/dev/null || shasum -a 256 "$archive")
if ! grep -qxF "$sum" SHA256SUMS; then
	echo "::error title=kubeskew::$archive does not match $release/SHA256SUMS, and was not unpacked. Its SHA-256 is ${sum%% *}."
	exit 1
fi

tar -xzf "$archive" "$name/kubeskew"
mkdir -p "$(dirname "$KUBESKEW")"
mv "$name/kubeskew" "$KUBESKEW"
echo "Downloaded and verified $archive."
