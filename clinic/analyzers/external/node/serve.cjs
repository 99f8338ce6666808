// Answers clinic's JSON-RPC requests, which come in `Content-Length` frames, one at a time and until the input ends.
"use strict";

module.exports = async function serve(answer) {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr); // What a plugin logs must not break a frame.
  for await (const { id, params } of requests(process.stdin)) {
    const reply = await answer(params).then(
      (result) => ({ id, result }),
      (error) => ({ id, error: { message: String(error?.message ?? error).replace(/\s+/g, " ").slice(0, 500) } }),
    );
    const body = JSON.stringify(reply);
    write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  }
  process.exit(0);
};

async function* requests(input) {
  let data = Buffer.alloc(0);
  for await (const chunk of input) {
    data = Buffer.concat([data, chunk]);
    for (let head; (head = /^Content-Length: (\d+)\r\n\r\n/.exec(data.toString("latin1", 0, 40))); ) {
      const end = head[0].length + Number(head[1]);
      if (data.length < end) break;
      yield JSON.parse(data.toString("utf8", head[0].length, end));
      data = data.subarray(end);
    }
  }
}
