FROM python:3.11-slim AS build
# `--build-arg EXTRAS=` leaves out the local judge and torch.
ARG EXTRAS=[local]
ENV PIP_NO_CACHE_DIR=1
WORKDIR /src
COPY . .
RUN python -m venv /opt/venv && sh scripts/install.sh /opt/venv/bin/python ".$EXTRAS"

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home judge && install -d -o judge -g judge /data /models
COPY --from=build /opt/venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH XDG_DATA_HOME=/data HF_HOME=/models PYTHONUNBUFFERED=1
USER 10001
VOLUME ["/data", "/models"]
EXPOSE 8000
# The start period covers the first download of the local models.
HEALTHCHECK --interval=30s --timeout=10s --start-period=15m \
    CMD ["python", "-c", "import httpx; httpx.get('http://127.0.0.1:8000/readyz', trust_env=False).raise_for_status()"]
ENTRYPOINT ["answer-judge"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
