# See docs/operators/deploying.md.
FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/placemusic
WORKDIR /source
COPY requirements.txt .
RUN /opt/placemusic/bin/pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN /opt/placemusic/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home placemusic \
    && install --directory --owner placemusic --group placemusic --mode 700 /data
COPY --from=build /opt/placemusic /opt/placemusic
ENV PATH=/opt/placemusic/bin:$PATH PLACEMUSIC_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=2m CMD ["python", "-c", \
    "import httpx; httpx.get('http://127.0.0.1:8000/healthz', trust_env=False).raise_for_status()"]
ENTRYPOINT ["placemusic"]
CMD ["serve", "--host", "0.0.0.0"]
