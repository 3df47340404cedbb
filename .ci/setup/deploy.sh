# What tests/deploy runs and validates deploy/ with. None of it needs a Docker engine.
command -v haproxy >/dev/null || [ -x /usr/sbin/haproxy ] || apt_install haproxy
command -v nginx >/dev/null || [ -x /usr/sbin/nginx ] || apt_install nginx
command -v systemd-analyze >/dev/null || apt_install systemd
command -v promtool >/dev/null || apt_install promtool || apt_install prometheus
if ! command -v docker-compose >/dev/null && [ ! -x build/bin/docker-compose ]; then
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$PWD/build/docker-compose" --channel conda-forge docker-compose
    mkdir -p build/bin && ln -sf ../docker-compose/bin/docker-compose build/bin/docker-compose
  else
    apt_install docker-compose
  fi
fi
