# python3 drive.py "Fix the failing test"
# Streams the answer, lends ama a tool, lets it change files, and refuses whatever else it asks for.
import datetime
import json
import subprocess
import sys

ama = subprocess.Popen(["ama", "--mode", "rpc"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
outcome = None


def send(**command):
    print(json.dumps(command), file=ama.stdin, flush=True)


for line in ama.stdout:
    message = json.loads(line)
    kind = message["type"]
    if kind == "session_start":
        send(type="set_callbacks", tools=[{"name": "clock", "description": "Tell the time", "permission": "read"}])
        send(id="task", type="prompt", message=sys.argv[1], wait=True, literal=True)
    elif kind == "message_update" and message["kind"] == "text":
        print(message["delta"], end="", flush=True)
    elif kind == "callback_request":
        send(type="callback_response", requestId=message["requestId"], result=datetime.datetime.now().isoformat())
    elif kind == "permission_request":
        decision = "allow" if message["toolName"] in ("edit", "write") else "deny"
        send(type="permission_response", requestId=message["requestId"], decision=decision)
    elif kind == "question_request":
        send(type="question_response", requestId=message["requestId"])
    elif kind == "response" and message["id"] == "task":
        outcome = message["data"]["result"]["stopReason"] if message["success"] else message["error"]
        print(f"\n[{outcome}]")
        ama.stdin.close()

sys.exit(ama.wait() or outcome != "completed")
