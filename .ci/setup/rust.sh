# Rust 1.88 or newer, with clippy and rustfmt, for its client.
has_rust() {
  cargo clippy --version && cargo fmt --version && [ "$(rustc --version | cut -d . -f 2)" -ge 88 ]
} >/dev/null 2>&1
if ! has_rust; then
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$PWD/build/rust-toolchain" --channel conda-forge 'rust>=1.88'
    export PATH="$PWD/build/rust-toolchain/bin:$PATH"
  else
    command -v rustup >/dev/null || apt_install rustup
    rustup toolchain install stable --profile minimal --component clippy,rustfmt
    export RUSTUP_TOOLCHAIN=stable
  fi
fi
