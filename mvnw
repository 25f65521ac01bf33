#!/bin/sh
# Runs Maven 3.8 or later from the PATH, or else the release pinned in .mvn/maven.properties.
set -eu

fail() {
  echo "mvnw: $*" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null 2>&1
}

pin() {
  sed -n "s/^$1=//p" "$(dirname "$0")/.mvn/maven.properties"
}

path_has_recent_maven() {
  has mvn && mvn --batch-mode --version 2>/dev/null | grep -Eq 'Apache Maven (3\.([89]|[1-9][0-9])|[4-9])\.'
}

download() {
  if has curl; then
    curl --fail --silent --show-error --location --output "$2" "$1"
  elif has wget; then
    wget --quiet --output-document "$2" "$1"
  else
    fail "install curl, wget, or Maven 3.8 or later"
  fi
}

sha512() {
  if has sha512sum; then sha512sum; else shasum -a 512; fi | cut -d ' ' -f 1
}

# Unpacks beside the cache and then renames, so that an interrupt never leaves half a Maven.
fetch_maven() (
  url=$(pin archive)/$version/binaries/$release-bin.tar.gz
  mkdir -p "$cache"
  scratch=$(mktemp -d "$cache/download.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  trap 'exit 1' HUP INT TERM

  echo "mvnw: fetching $url" >&2
  download "$url" "$scratch/maven.tar.gz" || fail "cannot fetch Maven; install Maven 3.8 or later"
  [ "$(sha512 <"$scratch/maven.tar.gz")" = "$(pin sha512.tar.gz)" ] ||
    fail "the download does not have the SHA-512 in .mvn/maven.properties"
  tar -xzf "$scratch/maven.tar.gz" -C "$scratch"
  # Another build may have got there first.
  mv "$scratch/$release" "$cache/" 2>/dev/null || [ -x "$cache/$release/bin/mvn" ] || fail "cannot write $cache/$release"
)

has "${JAVA_HOME:+$JAVA_HOME/bin/}java" || fail "install a JDK, 17 or later, or point JAVA_HOME at one"

if path_has_recent_maven; then
  exec mvn "$@"
fi

version=$(pin version)
release=apache-maven-$version
cache=${XDG_CACHE_HOME:-$HOME/.cache}/waybill
[ -x "$cache/$release/bin/mvn" ] || fetch_maven
exec "$cache/$release/bin/mvn" "$@"
