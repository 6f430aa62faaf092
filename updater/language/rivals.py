"""Choices of which a project usually makes only one: rival tools, styles and opposites."""

from functools import cache

from updater.language.words import stem

_FAMILIES = """
    npm pnpm yarn bun
    node bun deno
    pip poetry uv pipenv pdm conda
    jest vitest mocha
    pytest unittest
    playwright cypress selenium
    eslint biome
    prettier biome
    ruff black
    ruff flake8 pylint
    mypy pyright
    webpack vite rollup parcel
    maven gradle
    docker podman
    husky lefthook
    react vue svelte angular
    django flask fastapi
    postgres mysql sqlite mongodb
    postgresql mysql sqlite mongodb
    prisma drizzle typeorm sequelize
    moment moment.js dayjs date-fns luxon
    axios ky superagent
    zod joi yup valibot
    redux zustand mobx jotai recoil
    tailwind bootstrap styled-components sass
    express fastify koa hono
    graphql rest grpc trpc
    celery dramatiq rq huey
    sidekiq resque
    kafka rabbitmq sqs nats
    redis memcached valkey
    elasticsearch opensearch meilisearch typesense algolia
    zap slog logrus zerolog
    winston pino bunyan
    alembic flyway liquibase
    turborepo nx lerna
    terraform pulumi cloudformation cdk
    aws gcp azure
    heroku vercel netlify fly.io railway cloudflare
    nginx caddy traefik apache
    jenkins circleci travis buildkite
    github gitlab bitbucket
    dependabot renovate
    jira linear trello asana
    sentry rollbar bugsnag
    datadog grafana honeycomb
    sendgrid postmark mailgun ses
    stripe paddle braintree adyen
    auth0 clerk cognito keycloak okta
    nvm fnm volta asdf mise
    main master trunk develop
    monday tuesday wednesday thursday friday saturday sunday
    hourly daily nightly weekly monthly quarterly
    uuid ulid auto-increment
    british american
    enabled disabled
    allowed forbidden
    required optional
    automatically manually
    synchronous asynchronous
    ascending descending
    uppercase lowercase
    singular plural
    short long
    concise detailed
    brief detailed
    tabs spaces
    single double
    relative absolute
    lf crlf
    camelcase snake_case kebab-case pascalcase
    english spanish french german portuguese italian russian chinese japanese korean vietnamese
"""


@cache
def _families() -> dict[str, frozenset[str]]:
    families: dict[str, frozenset[str]] = {}
    for line in _FAMILIES.split("\n"):
        for name in map(stem, line.split()):
            families[name] = families.get(name, frozenset()) | {line.strip()}
    return families


def families(word: str) -> frozenset[str]:
    """A name for each set of rivals that a stemmed word belongs to."""
    return _families().get(word, frozenset())
