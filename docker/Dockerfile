# From the repository's root: docker build -f docker/Dockerfile -t graphkb .
FROM python:3.15-slim AS builder

# pip's usual torch brings CUDA libraries that graphkb does not need. To leave them out, set this
# to PyTorch's index of CPU builds.
ARG PIP_EXTRA_INDEX_URL
WORKDIR /source
RUN python -m venv /opt/graphkb

# The dependencies have a layer of their own, so that a change of code does not fetch them again.
COPY pyproject.toml ./
RUN python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" > requirements.txt \
    && /opt/graphkb/bin/pip install --no-cache-dir -r requirements.txt
COPY . .
RUN /opt/graphkb/bin/pip install --no-cache-dir --no-deps .


FROM python:3.15-slim

RUN useradd --uid 10001 --user-group --create-home graphkb \
    && install -d -o graphkb -g graphkb /var/cache/graphkb
COPY --from=builder /opt/graphkb /opt/graphkb
# numba keeps compiled code beside its source unless told otherwise, and that cannot be written to.
ENV PATH=/opt/graphkb/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    GRAPHKB_CACHE=/var/cache/graphkb/indexes \
    NUMBA_CACHE_DIR=/var/cache/graphkb/numba \
    MPLCONFIGDIR=/var/cache/graphkb/matplotlib
USER 10001:10001
WORKDIR /home/graphkb
VOLUME /var/cache/graphkb
EXPOSE 8000

HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["graphkb"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
