# Installs packages from Debian and from PyPI. Other scripts source this file.
# shellcheck shell=bash

# apt_install PACKAGE...: needs root or sudo, but only if one is missing.
apt_install() {
  if ! command -v apt-get >/dev/null; then
    echo "This script is for Debian and Ubuntu. Install your system's equivalents of: $*" >&2
    return 1
  fi
  local missing=() as_root=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# install_wheels FOLDER REQUIREMENT...: puts the wheels' shared libraries in FOLDER, and changes no Python.
install_wheels() (
  folder=$1
  shift
  python3 -m pip --version &>/dev/null || apt_install python3-pip
  mkdir -p "$folder"
  scratch=$(mktemp -d -p "$folder")
  trap 'rm -rf "$scratch"' EXIT
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --only-binary :all: --target "$scratch" "$@"
  find "$scratch" -name '*.so.*' -exec mv -t "$folder" {} +
)
