# PostgreSQL's programs. The tests start servers of their own, in temporary folders.
compgen -G '/usr/lib/postgresql/*/bin/postgres' >/dev/null || command -v postgres >/dev/null ||
  apt_install postgresql
[ -x /usr/sbin/pgbouncer ] || command -v pgbouncer >/dev/null || apt_install pgbouncer
command -v pgrep >/dev/null || apt_install procps
