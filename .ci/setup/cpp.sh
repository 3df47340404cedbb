# A C++ compiler, for the bridge's example.
command -v g++ >/dev/null || apt_install g++
