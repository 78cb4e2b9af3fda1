// The clip, and the chime of a match. Once a tap has unlocked it, a phone lets it play at any time.
export class Sound {
  #context = new AudioContext();
  #analyser = new AnalyserNode(this.#context, { fftSize: 128, maxDecibels: -25 });
  #clip = {};
  #source;

  constructor(onChange) {
    // Without this, an iPhone's silent switch mutes the game.
    if (navigator.audioSession) navigator.audioSession.type = "playback";
    this.#analyser.connect(this.#context.destination);
    this.#context.onstatechange = () => {
      this.stop(); // It stood still while the round went on, so it starts again at the right place.
      onChange();
    };
  }

  get isLocked() {
    return this.#context.state !== "running";
  }

  unlock() {
    this.#context.resume();
  }

  has(url) {
    return this.#clip.url === url && Boolean(this.#clip.buffer);
  }

  wants(url) {
    return this.#clip.url !== url;
  }

  async load(url) {
    this.stop();
    const clip = (this.#clip = { url });
    const response = await fetch(url);
    if (!response.ok) throw new Error(`The clip gave ${response.status}`);
    clip.buffer = await this.#context.decodeAudioData(await response.arrayBuffer());
  }

  forget(url) {
    if (this.#clip.url === url) this.#clip = {};
  }

  play(fromSeconds) {
    if (this.#source || !this.#clip.buffer || this.isLocked) return;
    this.#source = new AudioBufferSourceNode(this.#context, { buffer: this.#clip.buffer });
    this.#source.connect(this.#analyser);
    this.#source.start(0, Math.max(fromSeconds, 0));
  }

  stop() {
    this.#source?.stop();
    this.#source = null;
  }

  chime() {
    if (this.isLocked) return;
    [880, 1320].forEach((frequency, index) => {
      const at = this.#context.currentTime + index * 0.09;
      const note = new OscillatorNode(this.#context, { frequency });
      const volume = new GainNode(this.#context);
      volume.gain.setValueAtTime(0.15, at).exponentialRampToValueAtTime(0.001, at + 0.35);
      note.connect(volume).connect(this.#context.destination);
      note.start(at);
      note.stop(at + 0.35);
    });
  }

  /** Return the loudness of the lowest bands, from 0 to 1. */
  levels(count) {
    const bands = new Uint8Array(count);
    this.#analyser.getByteFrequencyData(bands);
    return Array.from(bands, (band) => band / 255);
  }
}
