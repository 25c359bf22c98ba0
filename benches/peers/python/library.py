"""The Python side of the rows that time a library: json and the official SDK."""

import json
from functools import cache
from typing import Any, Literal

from anthropic import Anthropic, beta_tool
from pydantic import BaseModel
from ready_made import URL, tool

Status = Literal["pending", "shipped", "delivered", "cancelled"]
PAGE = 'She said "naïve café" to 世界, then saved C:\\tmp\\notes1.md.\n' * 128
messages: list[dict[str, Any]] = []
saved = ""


class Order(BaseModel):
    customer_id: str
    status: Status
    total: float


class Orders(BaseModel):
    orders: list[Order]


def record(customer_id: str, status: Status, total: float) -> str:
    """Record an order."""
    return customer_id


@cache
def client() -> Anthropic:
    return Anthropic(api_key="test", base_url=URL)


@tool
def converse(count: int) -> str:
    messages[:] = [{"role": "user", "content": f"turns={count}"}]
    for turn in range(count):
        call = {"type": "tool_use", "id": f"toolu_{turn}", "name": "read_notes", "input": {}}
        result = {"type": "tool_result", "tool_use_id": f"toolu_{turn}", "content": PAGE}
        messages.extend([{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}])
    messages.append({"role": "assistant", "content": [{"type": "text", "text": "done"}]})
    return f"{len(messages)} done"


@tool
def save(count: int) -> str:
    global saved
    saved = json.dumps(messages)
    return f"{len(messages)} done"


@tool
def load(count: int) -> str:
    return f"{len(json.loads(saved))} done"


@tool
def extract(count: int) -> str:
    prompt = f"orders={count}"
    reply = client().messages.parse(
        model="claude-sonnet-4-6", max_tokens=1024, messages=[{"role": "user", "content": prompt}], output_format=Orders
    )
    assert reply.parsed_output
    return f"{len(reply.parsed_output.orders)} done"


@tool
def build(count: int) -> str:
    tools = [beta_tool(record, name=f"record_{index}") for index in range(count)]
    json.dumps([each.to_dict() for each in tools])
    return f"{len(tools)} done"
