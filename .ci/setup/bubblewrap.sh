# The sandbox for submissions, and the system's Python, which is what runs inside it.
command -v bwrap >/dev/null || apt_install bubblewrap
[ -x /usr/bin/python3 ] || apt_install python3
compgen -G '/usr/lib/*/libseccomp.so.2' >/dev/null || apt_install libseccomp2
