# curl and grpcurl, for the test that runs docs/browsers.md. go.sh has been sourced by now.
command -v curl >/dev/null || apt_install curl
command -v grpcurl >/dev/null || [ -x build/bin/grpcurl ] || make grpcurl
