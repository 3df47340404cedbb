# From the top of the checkout: docker build -f deploy/Dockerfile -t cardhall:0.3.0 .

# The full image has a C compiler, which stays behind in this stage.
FROM python:3.13 AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY scripts scripts
COPY proto proto
COPY engine engine
COPY service service
COPY clients/python clients/python
RUN python -m venv --without-pip /opt/cardhall \
    && pip --python /opt/cardhall/bin/python install --no-cache-dir --constraint constraints.txt ".[postgres]" \
    && /opt/cardhall/bin/python -c "from cardhall.engine import COMPILED; assert COMPILED"

FROM python:3.13-slim
RUN useradd --uid 10001 --no-create-home cardhall && install -d -o cardhall -m 700 /data
COPY --from=build /opt/cardhall /opt/cardhall
ENV PATH=/opt/cardhall/bin:$PATH CARDHALL_HOST=0.0.0.0 CARDHALL_DB=/data/cardhall.db
USER 10001
WORKDIR /data
EXPOSE 50051 8080
ENTRYPOINT ["cardhall"]
CMD ["serve"]
