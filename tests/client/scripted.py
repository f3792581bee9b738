"""Answers for an `Origin` that stands in for the API."""

import json

from tests.support.origin import Visit

KEY = "vpk_test_" + "5a" * 16


class ApiVisit(Visit):
    do_PUT = do_PATCH = do_DELETE = Visit.answer


def script(origin, *answers):
    """Gives the answers in turn, and the last from then on."""
    left = list(answers)
    origin.RequestHandlerClass = ApiVisit
    origin.otherwise = lambda visit: (left.pop(0) if len(left) > 1 else left[0])(visit)


def success(**data):
    return lambda visit: visit.reply(200, json.dumps({"success": True, "data": data}).encode())


def failure(status, code="error", headers=None):
    body = json.dumps({"success": False, "error": {"code": code, "message": f"It is {code}."}}).encode()
    return lambda visit: visit.reply(status, body, headers)


def hang_up(visit):
    visit.close_connection = True
