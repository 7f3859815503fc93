"""Types into the chat through a real terminal: completion, history and line editing."""

import sys

import pexpect

agent = f"{sys.argv[1]}/supportkb-agent --chat --policy examples/documents/policy.toml"
chat = pexpect.spawn("env", ["TERM=xterm", *agent.split()], encoding="utf-8", timeout=30)
for keys, reply in (
    ("@rel\t\r", "Attached: release-checklist"),
    ("/fo\texp\t\r", '<document id="expenses">'),
    ("\x1b[A\x17on-call\r", '<document id="on-call">'),
):
    chat.expect_exact("\x1b[?2004h")  # The editor has taken the terminal.
    chat.send(keys)
    chat.expect_exact(reply)
chat.expect_exact("\x1b[?2004h")
chat.sendeof()
chat.expect(pexpect.EOF)
chat.close()
assert chat.exitstatus == 0
print("chat in a terminal: ok")
