"""The route behind the search box."""

from fastapi import APIRouter

router = APIRouter(tags=["search"])
