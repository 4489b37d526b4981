# From the checkout's root: docker build -f docs/deploy/Dockerfile -t roundbook .
FROM python:3.11-slim

COPY requirements.txt /source/
RUN pip install --no-cache-dir -r /source/requirements.txt
COPY pyproject.toml README.md /source/
COPY ledger /source/ledger
COPY rounds /source/rounds
COPY audit /source/audit
COPY config /source/config
RUN pip install --no-cache-dir --no-deps /source \
    && useradd --system --create-home --home-dir /var/lib/roundbook roundbook

USER roundbook
ENV ROUNDBOOK_HOME=/var/lib/roundbook
VOLUME /var/lib/roundbook
EXPOSE 8000
ENTRYPOINT ["roundbook"]
CMD ["serve", "--host", "0.0.0.0"]
