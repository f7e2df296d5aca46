"""The yardstick for intake: a FastAPI route that inserts the body into PostgreSQL and does nothing else."""

import sys

import uvicorn
from fastapi import FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import create_engine, text


def serve(url, port):
    app, engine = FastAPI(), create_engine(url.replace("postgresql:", "postgresql+psycopg:"), pool_size=10)
    with engine.begin() as db:
        db.execute(text("CREATE TABLE bodies (id bigserial PRIMARY KEY, body bytea)"))
    statement = text("INSERT INTO bodies (body) VALUES (:body)")

    def insert(body):
        with engine.begin() as db:
            db.execute(statement, {"body": body})

    @app.post("/api/v1/reports", status_code=201)
    async def post_report(request: Request):
        await run_in_threadpool(insert, await request.body())

    uvicorn.run(app, host="127.0.0.1", port=port, access_log=False, log_level="warning")


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]))
