# Go, for its client. Any release from 1.21 on can fetch the one that go.mod asks for.
export GOTOOLCHAIN=auto
if ! go -C clients/go list -m >/dev/null 2>&1; then
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$PWD/build/go" --channel conda-forge 'go-nocgo>=1.26'
    export PATH="$PWD/build/go/bin:$PATH" CGO_ENABLED=0
  else
    apt_install golang-go ca-certificates
  fi
fi
