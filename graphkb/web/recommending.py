"""Routes for events, follows and recommendations."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from graphkb.api import GraphKB
from graphkb.recommend.tags import NEIGHBOURS, THETA
from graphkb.results.activity import (
    Addition,
    Erasure,
    Follow,
    Receipt,
    Recommendation,
    Recommendations,
    Recommender,
    RecommenderEvaluation,
    User,
)
from graphkb.results.similarity import Kind
from graphkb.services.arguments import MAX_EVENTS, MAX_TOP
from graphkb.services.completing import MAX_LINES
from graphkb.services.paper_recommending import LEAST_THETA
from graphkb.services.recommending import MAX_NEIGHBOURS
from graphkb.web.access import Permission
from graphkb.web.routes import Arguments, Id, TableArguments, route


class Listed(Arguments):
    top: int = Field(10, ge=1, le=MAX_TOP, description="How many results to give.")
    kind: Kind | None = Field(None, description="Give only items of this kind.")
    exclude: list[Id] = Field([], description="Items to leave out.")
    include_obsolete: bool = Field(False, description="Also give outdated items.")


class ForAll(Listed, TableArguments):
    include_seen: bool = Field(False, description="Also give items that the user has seen.")
    include_dismissed: bool = Field(False, description="Also give dismissed items.")
    method: Recommender = Field("default", description="The blend, the paper's, or one strategy.")
    neighbours: int = Field(NEIGHBOURS, ge=1, le=MAX_NEIGHBOURS, description="The paper's k.")
    theta: float = Field(THETA, ge=LEAST_THETA, le=1, description="The paper's θ.")


class ForUser(ForAll):
    user: Id = Field(description="An unknown user is a new one.")


class Draft(Listed):
    items: list[Id] = Field([], max_length=MAX_LINES, description="What the draft has so far.")
    bom: Id | None = Field(None, description="A stored BOM as the draft.")
    name: Id | None = Field(None, description="What the draft is to be.")


class Event(BaseModel):
    """Further keys are kept as attributes."""

    model_config = ConfigDict(extra="allow")
    user: Id | int
    item: Id | int
    time: Id | int | float = Field(
        description="ISO 8601, in UTC unless it names a zone, or Unix time."
    )
    type: str | None = Field(
        None, description="view (the default), search, use, follow, unfollow, rate or dismiss."
    )
    id: str | int | None = Field(
        None, description="Without it, the user, item, type and time serve."
    )
    dwell_seconds: float | str | None = Field(None, description="At least 0.")
    rating: float | str | None = Field(None, description="From 1 to 5.")


class Events(Arguments):
    """A batch. One event may also be sent bare."""

    events: list[Event] = Field(min_length=1, max_length=MAX_EVENTS)

    @model_validator(mode="before")
    @classmethod
    def _as_batch(cls, body: Any) -> Any:
        is_bare = isinstance(body, dict) and "user" in body and "events" not in body
        return {"events": [body]} if is_bare else body


class Split(TableArguments):
    top: int = Field(10, ge=1, le=MAX_TOP, description="The length of the lists.")
    held_out: float = Field(0.15, gt=0, lt=1, description="The share of events to foresee.")
    users: int = Field(2000, ge=1, le=10_000, description="The most users to score.")
    sweeps: bool = Field(False, description="Also vary the paper's k and θ.")


class Follower(TableArguments):
    user: Id


class Following(Arguments):
    user: Id
    items: list[Id] = Field([], max_length=MAX_EVENTS)
    tags: list[Id] = Field([], max_length=MAX_EVENTS, description="Such as keyword:bearing.")


@route("POST", "/events", Permission.WRITE | Permission.PEOPLE)
def record_events(kb: GraphKB, body: Events) -> list[Receipt]:
    """Store events, all or none. One that is sent again is acknowledged, and counts once."""
    return kb.users.record([event.model_dump() for event in body.events])


@route("GET", "/recommend", Permission.PEOPLE)
def recommend(kb: GraphKB, arguments: ForUser) -> list[Recommendation]:
    """What a user is likely to want next, with the strategy and the reasons."""
    return kb.recommend(**arguments.model_dump(exclude={"format"}))


@route("GET", "/recommend/all", Permission.PEOPLE)
def recommend_all(kb: GraphKB, arguments: ForAll) -> list[Recommendations]:
    """The same for every user."""
    return kb.recommend_all(**arguments.model_dump(exclude={"format"}))


@route("POST", "/complete", Permission.READ)
def complete(kb: GraphKB, body: Draft) -> list[Addition]:
    """The parts and sub-assemblies that usually go with a draft BOM."""
    return kb.complete(*body.items, **body.model_dump(exclude={"items"}))


@route("GET", "/evaluate/recommend", Permission.PEOPLE)
def evaluate_recommend(kb: GraphKB, arguments: Split) -> RecommenderEvaluation:
    """Compare the recommenders on the stored events, split by time. It takes many seconds."""
    return kb.evaluate_recommend(**arguments.model_dump(exclude={"format"}))


@route("GET", "/follows", Permission.PEOPLE)
def follows(kb: GraphKB, arguments: Follower) -> list[Follow]:
    """The items and tags that a user follows."""
    return kb.users.follows(arguments.user)


@route("POST", "/follow", Permission.WRITE | Permission.PEOPLE)
def follow(kb: GraphKB, body: Following) -> list[Follow]:
    """Follow items and tags. The answer is all that the user follows."""
    return kb.users.follow(body.user, *body.items, tags=body.tags)


@route("POST", "/unfollow", Permission.WRITE | Permission.PEOPLE)
def unfollow(kb: GraphKB, body: Following) -> list[Follow]:
    """Stop following items and tags."""
    return kb.users.unfollow(body.user, *body.items, tags=body.tags)


@route("GET", "/users/<path:id>", Permission.PEOPLE)
def user(kb: GraphKB, id: str) -> User:
    """A user's attributes, interest tags and nearest neighbours."""
    return kb.users.show(id)


@route("DELETE", "/users/<path:id>", Permission.WRITE | Permission.PEOPLE)
def erase_user(kb: GraphKB, id: str) -> list[Erasure]:
    """Delete a user with their events, their follows, and all that was derived from those."""
    return kb.users.erase(id)
