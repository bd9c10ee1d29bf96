"""Takes the place of `python -I -B -c BOOT`. script.json in the current folder says what PyTorch is and does.

With "real", a baseline runs on this Python's PyTorch and the stand-in card. Otherwise the script gives its answer.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path

job = json.loads(sys.stdin.read())
script = json.loads(Path("script.json").read_text())
request = job["request"]

if job["module"] == "installed":
    print(json.dumps(script["installed"]))
    sys.exit()

forms = {("module", False): "eager", ("module", True): "compile", ("graph", False): "aten"}
name = forms.get((request["form"], request["compile"]), "aten_compile")
name += f"_{request['precision']}".replace("_none", "")
with Path("timed").open("a") as log:
    print(name, file=log)
answer = script.get(name, 500)
if script.get("alone"):
    os.mkdir("on_the_card")
    time.sleep(0.1)
    os.rmdir("on_the_card")
if answer == "real":
    import io
    import site

    site.main()  # left out by -S, for a faster start
    import stand_in_cuda

    stand_in_cuda.L2_BYTES = request["l2_bytes"]
    sys.stdin = io.TextIOWrapper(io.BytesIO(json.dumps(job).encode()))
    with stand_in_cuda.Card().installed():
        exec(sys.argv[-1], {"__name__": "__main__"})
elif answer == "crash":
    os.kill(os.getpid(), signal.SIGKILL)
elif answer == "hang":
    time.sleep(600)
else:
    print("a library's greeting")
    timing = {"us": answer, "low_us": answer, "high_us": answer, "runs": 16, "timer": "cupti", "held": True}
    print(json.dumps(answer if isinstance(answer, dict) else timing))
