# Chromium for tests/web, and a font, without which it lays out no text.
command -v chromium >/dev/null || apt_install chromium
command -v chromium-headless-shell >/dev/null || apt_install chromium-headless-shell
[ -d /usr/share/fonts/truetype/dejavu ] || apt_install fonts-dejavu-core
