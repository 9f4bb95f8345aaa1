FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE constraints.txt ./
COPY src src
RUN python -m venv /opt/mendlink && /opt/mendlink/bin/pip install --no-cache-dir --constraint constraints.txt '.[postgres]'

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home mendlink && install -d -o mendlink /data
COPY --from=build /opt/mendlink /opt/mendlink
ENV PATH=/opt/mendlink/bin:$PATH MENDLINK_DB=sqlite:////data/mendlink.sqlite3 MENDLINK_KEY_FILE=/data/mendlink.key
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8080, timeout=5); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["mendlink"]
CMD ["serve", "--host", "0.0.0.0"]
