#!/bin/sh
# Installs ama, without root.
#   AMA_RELEASE_URL   a folder of release files
#   AMA_INSTALL_DIR   where the program goes; by default ~/.local/bin
# Everything is inside one pair of braces, so a script that arrives cut off does nothing.
{
  set -eu
  default_url=''

  fail() {
    printf 'install.sh: %s\n' "$1" >&2
    exit 1
  }

  has() { command -v "$1" >/dev/null 2>&1; }

  any_exists() {
    for file; do [ ! -e "$file" ] || return 0; done
    return 1
  }

  target() {
    case $(uname -m) in
      x86_64 | amd64) cpu=x64 ;;
      aarch64 | arm64) cpu=arm64 ;;
      *) fail "There is no build for $(uname -m) processors." ;;
    esac
    case $(uname -s) in
      Linux)
        # A glibc system may have musl installed beside it.
        if any_exists /lib/ld-musl-* && ! any_exists /lib/*-linux-gnu/libc.so.6 /usr/lib*/libc.so.6; then
          echo "linux-$cpu-musl"
        else
          echo "linux-$cpu"
        fi
        ;;
      Darwin)
        # A shell under Rosetta reports x86_64.
        if [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then cpu=arm64; fi
        echo "darwin-$cpu"
        ;;
      *) fail "This script installs on Linux and macOS. On Windows, unpack ama-windows-x64.tar.gz." ;;
    esac
  }

  fetch() {
    if has curl; then
      curl -fsSL -o "$work/$1" "$url/$1"
    elif has wget; then
      wget -q -O "$work/$1" "$url/$1"
    else
      fail "curl or wget is needed."
    fi || fail "$url/$1 could not be fetched. Nothing was changed."
  }

  checksum() {
    if has sha256sum; then
      sha256sum
    elif has shasum; then
      shasum -a 256
    else
      fail "sha256sum or shasum is needed, to check the download."
    fi
  }

  advise_on_path() {
    case ":${PATH:-}:" in
      *":$dir:"* | *":$dir/:"*)
        found=$(command -v ama || true)
        [ "$found" = "$dir/ama" ] || printf 'Another ama comes first on your PATH: %s\n' "$found"
        return
        ;;
    esac
    quoted=$(printf %s "$dir" | sed "s/'/'\\\\''/g")
    case ${SHELL:-} in
      */fish) printf "%s is not on your PATH. To add it, run:\n  fish_add_path '%s'\n" "$dir" "$quoted" && return ;;
      */zsh) file=.zshrc ;;
      */bash) file=.bashrc ;;
      *) file=.profile ;;
    esac
    printf "%s is not on your PATH. Run this line, and add it to ~/%s:\n  export PATH='%s':\"\$PATH\"\n" "$dir" "$file" "$quoted"
  }

  url=${AMA_RELEASE_URL:-$default_url}
  url=${url%/}
  [ -n "$url" ] || fail "Set AMA_RELEASE_URL to a folder of release files, as in: curl -fsSL URL/install.sh | AMA_RELEASE_URL=URL sh"
  [ -n "${AMA_INSTALL_DIR:-}${HOME:-}" ] || fail "There is no home folder. Set AMA_INSTALL_DIR."
  dir=${AMA_INSTALL_DIR:-$HOME/.local/bin}
  platform=$(target)
  archive=ama-$platform.tar.gz

  # The work is done beside the final place: the last step is then one rename, and /tmp may be noexec.
  { mkdir -p -- "$dir" && dir=$(CDPATH='' cd -- "$dir" && pwd) && work=$(mktemp -d "$dir/.ama-install.XXXXXX"); } ||
    fail "$dir cannot be written to. Set AMA_INSTALL_DIR to a folder that can."
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' HUP INT TERM
  [ ! -d "$dir/ama" ] || fail "$dir/ama is a folder. Move it, or set AMA_INSTALL_DIR."

  fetch SHA256SUMS
  expected=$(sed -n "s/^\([0-9a-f]\{64\}\) [ *]${archive}[[:space:]]*\$/\1/p" "$work/SHA256SUMS")
  [ -n "$expected" ] || fail "The release has no $archive. Nothing was changed."
  fetch "$archive"
  actual=$(checksum <"$work/$archive")
  [ "${actual%% *}" = "$expected" ] || fail "$archive does not match its checksum. Nothing was changed."
  (cd "$work" && tar -xozf "$archive" ama && chmod 755 ama) || fail "$archive could not be unpacked. Nothing was changed."

  if ! version=$("$work/ama" --version </dev/null); then
    case $platform in
      *-musl) needs="It needs libstdc++ and libgcc: apk add libstdc++ libgcc" ;;
      linux-*) needs="It needs glibc 2.17, on x64 a processor with SSE4.2, and a folder that is not mounted noexec." ;;
      *) needs="It needs macOS 13." ;;
    esac
    fail "ama does not start on this machine, so nothing was changed. $needs"
  fi
  mv -f "$work/ama" "$dir/ama"

  printf 'Installed ama %s as %s\n' "$version" "$dir/ama"
  advise_on_path
  echo "To see it work, with no key: ama demo"
}
