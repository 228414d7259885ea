# An admission webhook changes or refuses objects on their way in. As written, this
# profile tests a stand-in that needs python3. Go through the three steps to test your own.
apiVersion: kubeskew/v1
name: my-webhook
type: webhook

# 1. Start the tool: a list of arguments, run in this file's folder. It serves
#    TLS on ${port}, with tls.crt and tls.key from ${certDir}.
#      command: [./bin/webhook, "--port=${port}", "--cert-dir=${certDir}"]
command: [python3, "${workDir}/stand-in.py", "${port}", "${certDir}"]
#    kubeskew registers the webhook. To test your own configuration, selectors
#    and all, remove this key and write setup: [config/webhook].
webhook:
  path: /mutate
  operations: [CREATE, UPDATE]    # an injector of Pods: [CREATE]
  # validating: true              # it only allows or denies, so delete owns
  # reviewVersions: [v1beta1]
  # port: 9443                    # if it cannot take ${port}

# 2. Make it act. optIn is merged into each fixture; "pod" is the pod or the pod
#    template. Objects without it are tested too, and must stay as they are.
kinds: [Pod] # leave out for all eight
optIn:
  pod:
    metadata:
      labels: {example.com/inject: "true"}

# 3. Say what it is meant to change. That proves that it acted; a change or loss
#    anywhere else is a failure. For an injector: pod.spec.containers[name=my-sidecar].
#    With no owns, the tool owns what it adds or changes on the plain fixture, and
#    --verbose prints that as lines to paste here.
owns:
  - pod.metadata.labels["example.com/injected"]

# The stand-in. Delete it once command is yours.
files:
  stand-in.py: |
    import base64, http.server, json, ssl, sys

    class Webhook(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            request = review.pop("request")
            response = review["response"] = {"uid": request["uid"], "allowed": True}
            if "example.com/inject" in request["object"]["metadata"].get("labels", {}):
                patch = [{"op": "add", "path": "/metadata/labels/example.com~1injected", "value": "true"}]
                response.update(patchType="JSONPatch", patch=base64.b64encode(json.dumps(patch).encode()).decode())
            body = json.dumps(review).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    port, certificates = sys.argv[1:]
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificates + "/tls.crt", certificates + "/tls.key")
    http.server.ThreadingHTTPServer.request_queue_size = 128
    server = http.server.ThreadingHTTPServer(("127.0.0.1", int(port)), Webhook)
    server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    server.serve_forever()
