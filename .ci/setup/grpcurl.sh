# curl and grpcurl, for the test that runs docs/browsers.md. go.sh has been sourced by now.
command -v curl >/dev/null || apt_install curl
if ! command -v grpcurl >/dev/null && [ ! -x build/bin/grpcurl ]; then
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$PWD/build/grpcurl" --channel conda-forge grpcurl
    mkdir -p build/bin && ln -sf ../grpcurl/bin/grpcurl build/bin/grpcurl
  else
    make grpcurl
  fi
fi
