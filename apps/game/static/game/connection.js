// A socket that notices when it is dead, and comes back.
const PING_EVERY_MS = 4000;
const SILENT_AFTER_MS = 10_000;
const LONGEST_RETRY_MS = 5000;
const SUPERSEDED = 4409;

export class Connection {
  #socket;
  #heardAt = 0;
  #failures = 0;

  constructor(path, handlers) {
    this.url = location.origin.replace(/^http/, "ws") + path;
    this.handlers = handlers;
    setInterval(() => this.#checkPulse(), PING_EVERY_MS);
  }

  /** Open it, or greet the server again if it is open. */
  open() {
    if (this.#socket?.readyState === WebSocket.OPEN) return this.handlers.opened();
    if (this.#socket) return;
    const socket = (this.#socket = new WebSocket(this.url));
    this.#heardAt = Date.now();
    socket.onopen = () => this.handlers.opened();
    socket.onclose = ({ code }) => this.#lose(code);
    socket.onmessage = ({ data }) => {
      this.#heardAt = Date.now();
      this.#failures = 0;
      this.handlers.received(JSON.parse(data));
    };
  }

  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  #checkPulse() {
    if (this.#socket && Date.now() - this.#heardAt > SILENT_AFTER_MS) this.#lose();
    else this.send({ type: "ping" });
  }

  #lose(code) {
    this.#socket.onclose = this.#socket.onmessage = this.#socket.onopen = null;
    this.#socket.close();
    this.#socket = null;
    if (code === SUPERSEDED) return this.handlers.superseded();
    this.handlers.lost();
    // At random, so that a restarted server does not get everyone back at once.
    const delay = Math.min(250 * 2 ** this.#failures++, LONGEST_RETRY_MS) * (0.5 + Math.random());
    setTimeout(() => this.#socket || this.open(), delay);
  }
}
