"""Pairs to review, and the answers."""

from fastapi import APIRouter

from likewise.server.service import Service


def router(service: Service) -> APIRouter:
    """The routes."""
    api = APIRouter()

    return api
