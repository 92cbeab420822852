# Put JUDGE_API_KEY, POSTGRES_PASSWORD and any other JUDGE_* setting in a .env file beside this one.
x-judge: &judge
  build: .
  env_file:
    - path: .env
      required: false
  environment:
    JUDGE_API_KEY: ${JUDGE_API_KEY:?set JUDGE_API_KEY to a long random string}
    JUDGE_DATABASE_URL: postgresql://judge@db/judge
    # Apart from the URL, so that any character may be in it.
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD to a long random string}
    # With no value, each is passed on only if it is set.
    JUDGE_LLM_PROVIDER:
    JUDGE_LLM_BASE_URL:
    JUDGE_LLM_MODEL:
    JUDGE_LLM_API_KEY:
    JUDGE_CORS_ORIGINS:
  volumes:
    - models:/models
  depends_on:
    db:
      condition: service_healthy
  # Open requests and then running jobs each get JUDGE_DRAIN_SECONDS.
  stop_grace_period: 60s
  restart: unless-stopped

services:
  api:
    <<: *judge
    command: ["serve", "--host", "0.0.0.0", "--port", "8000", "--no-worker"]
    ports:
      - "${JUDGE_PUBLISH:-127.0.0.1:8000}:8000"

  # docker compose up --detach --scale worker=3
  worker:
    <<: *judge
    command: ["worker", "--metrics-host", "0.0.0.0", "--metrics-port", "9100"]
    healthcheck:
      test: ["CMD", "python", "-c", "import httpx; httpx.get('http://127.0.0.1:9100', trust_env=False)"]

  db:
    image: postgres:17
    command: ["postgres", "-c", "max_connections=200"]
    environment:
      POSTGRES_USER: judge
      POSTGRES_DB: judge
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD to a long random string}
    volumes:
      - data:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "judge"]
      interval: 5s
      retries: 20
    restart: unless-stopped

volumes:
  data:
  models:
