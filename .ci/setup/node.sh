# Node 20 or newer, for the TypeScript client and the web page.
if ! { command -v npm && node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'; } >/dev/null 2>&1; then
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$PWD/build/node" --channel conda-forge 'nodejs>=20'
    export PATH="$PWD/build/node/bin:$PATH"
  else
    apt_install nodejs npm
  fi
fi
