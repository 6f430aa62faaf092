"""How each model API spells a reply. From a Say and the request, each function makes a content type and a body."""

import json
import uuid


def for_path(path):
    endings = {"/v1/messages": _messages, "/responses": _responses, "/chat/completions": _chat, "/api/chat": _ollama}
    endings |= {":generateContent": _gemini, ":streamGenerateContent": _gemini_stream}
    return next((protocol for ending, protocol in endings.items() if path.endswith(ending)), None)


def _messages(say, request):
    if say.tool:
        block = {"type": "tool_use", "id": _id("toolu"), "name": say.tool, "input": say.arguments}
        empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(say.arguments)}
    else:
        block = {"type": "text", "text": say.text}
        empty, delta = {"text": ""}, {"type": "text_delta", "text": say.text}
    stop = {"stop_reason": _stop(say, "max_tokens", "refusal") or ("tool_use" if say.tool else "end_turn")}
    usage = {"input_tokens": say.tokens[0], "output_tokens": say.tokens[1]}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": request["model"], "usage": usage}
    if not request.get("stream"):
        return _json(message | stop | {"content": [block]})
    return _events(
        {"type": "message_start", "message": message | {"content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": block | empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    )


def _responses(say, request):
    if not say.tool:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": say.text}]}
    elif isinstance(say.arguments, str):
        item = {"type": "custom_tool_call", "call_id": _id("call"), "name": say.tool, "input": say.arguments}
    else:
        namespace, _, name = say.tool.rpartition(".")
        item = {"type": "function_call", "call_id": _id("call"), "name": name, "namespace": namespace or None}
        item["arguments"] = json.dumps(say.arguments)
    usage = {"input_tokens": say.tokens[0], "output_tokens": say.tokens[1], "total_tokens": sum(say.tokens)}
    response = {"id": _id("resp"), "status": "completed", "usage": usage}
    if reason := _stop(say, "max_output_tokens", "content_filter"):
        response |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
    if not request.get("stream"):
        return _json(response | {"output": [item]})
    return _events(
        {"type": "response.created", "response": {"id": response["id"]}},
        {"type": "response.output_item.done", "output_index": 0, "item": item | {"id": _id("item")}},
        {"type": f"response.{response['status']}", "response": response},
    )


def _chat(say, request):
    message = {"role": "assistant", "content": say.text}
    if say.tool:
        function = {"name": say.tool, "arguments": json.dumps(say.arguments)}
        message["tool_calls"] = [{"index": 0, "id": _id("call"), "type": "function", "function": function}]
    reason = _stop(say, "length", "content_filter") or ("tool_calls" if say.tool else "stop")
    finish = {"index": 0, "finish_reason": reason}
    usage = {"prompt_tokens": say.tokens[0], "completion_tokens": say.tokens[1], "total_tokens": sum(say.tokens)}
    common = {"id": _id("chat"), "model": request["model"]}
    if not request.get("stream"):
        return _json(common | {"choices": [finish | {"message": message}], "usage": usage})
    chunks = {"choices": [{"index": 0, "delta": message}]}, {"choices": [finish | {"delta": {}}], "usage": usage}
    lines = [*(json.dumps(common | chunk) for chunk in chunks), "[DONE]"]
    return "text/event-stream", "".join(f"data: {line}\n\n" for line in lines)


def _ollama(say, request):
    message = {"role": "assistant", "content": say.text}
    return _json({"message": message, "done": True, "done_reason": "length" if say.cut_off else "stop"})


def _gemini(say, request):
    part = {"functionCall": {"name": say.tool, "args": say.arguments}} if say.tool else {"text": say.text}
    reason = _stop(say, "MAX_TOKENS", "SAFETY") or "STOP"
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": reason}
    usage = {"promptTokenCount": say.tokens[0], "candidatesTokenCount": say.tokens[1]}
    return _json({"candidates": [candidate], "usageMetadata": usage | {"totalTokenCount": sum(say.tokens)}})


def _gemini_stream(say, request):
    return "text/event-stream", f"data: {_gemini(say, request)[1]}\n\n"


def _stop(say, cut_off, filtered):
    return cut_off if say.cut_off else filtered if say.filtered else ""


def _json(body):
    return "application/json", json.dumps(body)


def _events(*events):
    return "text/event-stream", "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:16]}"
