# From the root of a checkout: docker build -f deploy/Dockerfile -t quotum .

FROM python:3.11-slim AS build
# The root filesystem will be read-only, so bytecode is written now or never.
ENV UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /checkout

COPY pyproject.toml README.md requirements.lock ./
RUN pip install --no-cache-dir --constraint requirements.lock uv
RUN uv venv /opt/quotum
RUN uv pip install --python /opt/quotum --constraints requirements.lock --requirements pyproject.toml
# A quarter of the whole, and only `quotum dev` uses it, to fetch a Postgres of its own.
RUN uv pip uninstall --python /opt/quotum py-rattler

COPY service service
COPY jobs jobs
COPY clients/python/quotum_client clients/python/quotum_client
# The widgets that the server serves are links into this folder.
COPY clients/web/src clients/web/src
RUN uv pip install --python /opt/quotum --no-deps .

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /nonexistent --shell /usr/sbin/nologin quotum
COPY --from=build /opt/quotum /opt/quotum
ENV PATH=/opt/quotum/bin:$PATH PYTHONUNBUFFERED=1 QUOTUM_HOST=0.0.0.0
# A number, or Kubernetes could not tell that it is not root.
USER 10001:10001
EXPOSE 50051 8080
ENTRYPOINT ["quotum"]
CMD ["serve"]
