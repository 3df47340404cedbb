# Firefox and its driver, for the one test that plays in a second browser engine.
if ! command -v geckodriver >/dev/null && [ ! -x build/bin/geckodriver ]; then
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$PWD/build/firefox" --channel conda-forge firefox geckodriver
    mkdir -p build/bin
    ln -sf ../firefox/bin/FirefoxApp/firefox ../firefox/bin/geckodriver build/bin/
  else
    echo "Install Firefox and geckodriver, or micromamba to fetch them." >&2
  fi
fi
# The libraries that Firefox loads even when it has no window.
ldconfig -p | grep -q libgtk-3.so || apt_install libgtk-3-0
ldconfig -p | grep -q libasound.so || apt_install libasound2
