# Build from the project's root: docker build -f deploy/Dockerfile .
FROM node:20-bookworm-slim AS dashboard
WORKDIR /source/frontend
COPY frontend/package.json frontend/package-lock.json frontend/.npmrc ./
RUN npm ci --no-audit --no-fund
COPY frontend/ ./
RUN npm run build

FROM python:3.11-slim-bookworm AS package
WORKDIR /source
COPY requirements.lock ./
RUN python -m venv /opt/diskscape && /opt/diskscape/bin/pip install --no-cache-dir --require-hashes -r requirements.lock
COPY pyproject.toml README.md ./
COPY deploy/hatch_build.py deploy/
COPY migrations/ migrations/
COPY backend/ backend/
COPY --from=dashboard /source/backend/diskscape/static/ backend/diskscape/static/
RUN /opt/diskscape/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim-bookworm
# For Chinese, Japanese and Korean text in go-live PDFs.
RUN apt-get update && apt-get install -y --no-install-recommends fonts-wqy-microhei && rm -rf /var/lib/apt/lists/*
RUN useradd --create-home --home-dir /var/lib/diskscape --shell /usr/sbin/nologin --uid 10001 diskscape
COPY --from=package /opt/diskscape /opt/diskscape
ENV PATH=/opt/diskscape/bin:$PATH PYTHONUNBUFFERED=1 DISKSCAPE_DATA_DIR=/var/lib/diskscape
USER 10001
WORKDIR /var/lib/diskscape
EXPOSE 8470
ENTRYPOINT ["diskscape"]
CMD ["serve", "--host", "0.0.0.0"]
