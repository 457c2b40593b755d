# An image with footpath, for the two recipes beside this file. Build it from the top of footpath's checkout:
#
#   docker build -f examples/ci/Dockerfile -t footpath .
FROM debian:12
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
COPY . /opt/footpath
RUN cd /opt/footpath && rm -rf build && scripts/build && cmake --install build && rm -rf build
