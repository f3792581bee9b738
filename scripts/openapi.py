"""Builds the OpenAPI document from the handlers and the models that they use."""

import re
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic import TypeAdapter

from catalog_core.api.endpoint import Endpoint
from catalog_core.api.envelope import STATUSES, Error
from catalog_core.webhooks.views import Event

ROOT = Path(__file__).parents[1]
_REFERENCE = "#/components/schemas/{model}"
_DESCRIPTION = (
    "Items are keyed by (catalog, externalSystem, externalId) and hashed, so sending one again changes nothing. "
    "The API key names the catalog."
)


def endpoints() -> dict[str, Endpoint]:
    """By the name that template.yaml gives as the handler's module, such as `items.upsert_item`."""
    names = (f"{path.parent.name}.{path.stem}" for path in sorted(ROOT.glob("functions/*/[a-z]*.py")))
    handlers = {name: import_module(f"functions.{name}").handler for name in names}
    return {name: handler for name, handler in handlers.items() if isinstance(handler, Endpoint)}


def openapi_document() -> dict[str, Any]:
    schemas: dict[str, Any] = {}

    def schema_of(model: Any) -> dict[str, Any]:
        schema: dict[str, Any] = _untitled(TypeAdapter(model).json_schema(ref_template=_REFERENCE))
        schemas.update(schema.pop("$defs", {}))
        return schema

    def named(model: Any) -> dict[str, str]:
        schemas[model.__name__] = schema_of(model)
        return {"$ref": _REFERENCE.format(model=model.__name__)}

    paths: dict[str, dict[str, Any]] = {}
    for name, endpoint in endpoints().items():
        route, (tag, operation_id) = endpoint.route, name.split(".")
        answer = named(get_type_hints(endpoint.function)["return"])
        operation: dict[str, Any] = {
            "operationId": operation_id,
            "tags": [tag],
            "summary": endpoint.function.__doc__,
            "description": f"Scope: {(' or ' if route.any_scope else ' and ').join(route.scopes)}.",
            "parameters": _parameters(endpoint, schema_of(endpoint.query_model)),
            "responses": {
                str(route.status): _response("Success", True, "data", answer),
                "4XX": {"$ref": "#/components/responses/Failure"},
                "5XX": {"$ref": "#/components/responses/Failure"},
            },
        }
        if endpoint.body_model:
            operation["requestBody"] = {
                "required": not route.optional_body,
                "content": {"application/json": {"schema": named(model_of(endpoint.body_model))}},
            }
        paths.setdefault(route.path, {})[route.method.lower()] = operation
    paths["/openapi.json"] = {
        "get": {
            "operationId": "get_openapi",
            "summary": "Get this document.",
            "security": [],
            "responses": {"200": {"description": "OpenAPI 3.1", "content": {"application/json": {"schema": {}}}}},
        }
    }
    delivery = {
        "summary": "An event, as it is posted to a webhook's URL.",
        "security": [],
        "requestBody": {"required": True, "content": {"application/json": {"schema": named(Event)}}},
        "responses": {"2XX": {"description": "Delivered"}},
    }
    codes = ", ".join(f"{status} {code}" for status, code in STATUSES.values())
    failure = _response(codes, False, "error", named(Error))
    return {
        "openapi": "3.1.0",
        "info": {"title": "Catalog Sync", "version": "1", "description": _DESCRIPTION},
        # Relative to where this document is served.
        "servers": [{"url": "."}],
        "security": [{"bearer": []}, {"apiKey": []}],
        "paths": dict(sorted(paths.items())),
        "webhooks": {"event": {"post": delivery}},
        "components": {
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer"},
                "apiKey": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
            },
            "responses": {"Failure": failure},
            "schemas": dict(sorted(schemas.items())),
        },
    }


def model_of(body: Any) -> Any:
    """Without a `SkipValidation` around it."""
    return get_args(body)[0] if get_origin(body) is Annotated else body


def _parameters(endpoint: Endpoint, query: dict[str, Any]) -> list[dict[str, Any]]:
    text = {"type": "string", "minLength": 1}
    names = re.findall(r"{(\w+)}", endpoint.route.path)
    found = [{"name": name, "in": "path", "required": True, "schema": text} for name in names]
    for name, schema in query["properties"].items():
        found.append({"name": name, "in": "query", "required": name in query.get("required", ()), "schema": schema})
    if endpoint.route.takes_idempotency_key:
        found.append({"name": "Idempotency-Key", "in": "header", "schema": text | {"maxLength": 255}})
    if endpoint.route.takes_if_match:
        found.append({"name": "If-Match", "in": "header", "schema": text})
    return found


def _response(description: str, success: bool, field: str, schema: dict[str, str]) -> dict[str, Any]:
    envelope = {
        "type": "object",
        "required": ["success", field],
        "properties": {"success": {"const": success}, field: schema},
    }
    return {
        "description": description,
        "headers": {"X-Request-Id": {"required": True, "schema": {"type": "string"}}},
        "content": {"application/json": {"schema": envelope}},
    }


def _untitled(schema: Any) -> Any:
    """Without the titles that pydantic makes up from names."""
    if isinstance(schema, dict):
        return {key: _untitled(value) for key, value in schema.items() if key != "title"}
    return [_untitled(value) for value in schema] if isinstance(schema, list) else schema
