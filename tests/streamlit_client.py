"""Opens a page as Streamlit's own browser code does, without the cost of a browser."""

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect


def page_socket(server, cookies=(), **options):
    headers = {"cookie": "; ".join(f"{name}={value}" for name, value in dict(cookies).items())}
    address = f"{server.url.replace('http', 'ws', 1)}/_stcore/stream"
    return connect(address, additional_headers=headers, max_size=None, open_timeout=120, proxy=None, **options)


def run_page(socket, page, query=""):
    """Everything that the server sends for one run of a page, as text."""
    socket.send(BackMsg(rerun_script={"page_name": page, "query_string": query}).SerializeToString())
    sent = []
    while not sent or sent[-1].WhichOneof("type") != "script_finished":
        sent.append(ForwardMsg.FromString(socket.recv(timeout=120)))
    return "\n".join(map(str, sent))
