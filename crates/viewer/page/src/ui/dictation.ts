/** Speech to text, in browsers that have it. */

interface Recognition {
  lang: string;
  interimResults: boolean;
  onresult(event: { results: SpeechRecognitionResultList }): void;
  onerror(event: { error: string }): void;
  onend(): void;
  start(): void;
  abort(): void;
}

declare global {
  var SpeechRecognition: (new () => Recognition) | undefined;
  var webkitSpeechRecognition: (new () => Recognition) | undefined;
}

const Recogniser = globalThis.SpeechRecognition ?? globalThis.webkitSpeechRecognition;

const FAULTS: Record<string, string> = {
  "not-allowed": "Dictation needs the microphone. Allow it in this site's settings.",
  "audio-capture": "Dictation found no microphone.",
  "no-speech": "Nothing was heard.",
  network: "This browser's dictation service cannot be reached.",
};

interface Listener {
  /** All the words so far. */
  heard(text: string): void;
  failed(reason: string): void;
  ended(): void;
}

/** Listens for one utterance, and returns what ends that early. */
export const dictate =
  Recogniser &&
  (({ heard, failed, ended }: Listener): (() => void) => {
    const recognition = new Recogniser();
    recognition.lang = navigator.language;
    recognition.interimResults = true;
    recognition.onresult = ({ results }) =>
      heard(Array.from(results, (result) => result[0]?.transcript).join(""));
    recognition.onerror = ({ error }) =>
      error !== "aborted" && failed(FAULTS[error] ?? `Dictation failed: ${error}.`);
    recognition.onend = ended;
    recognition.start();
    return () => recognition.abort();
  });
