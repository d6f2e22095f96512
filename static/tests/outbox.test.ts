import "./browser";
import assert from "node:assert/strict";
import { test } from "node:test";
import { type Action, Outbox, outboxOf } from "../src/review/outbox";
import { card, fire, onlyRequestTo, reloadPage, requestsTo, storage, tick } from "./browser";

const SAVE = "/api/review/save";
const PREFIX = "preflab.outbox.workspace.1.";
const LEFT: Action = { type: "judge", answers: { overall: "left" }, reason: "", tags: [], confidence: null };
const SAVED = { refused: {}, counts: null };

const open = () => new Outbox("", PREFIX);
const stored = () => Object.keys(storage).map((key) => key.slice(PREFIX.length));
const sent = ({ body }: { body: { entries: object } }) => Object.keys(body.entries);

test("a verdict is stored before it is sent, and removed only once the server has saved it", async () => {
  const uid = open().add(card(1), LEFT);
  assert.deepEqual([stored(), requestsTo(SAVE)], [[uid], []]);
  await tick();
  const request = onlyRequestTo(SAVE);
  assert.deepEqual(request.body.entries, { [uid]: { ...LEFT, ticket: "ticket-1", time: Date.now() } });
  assert.deepEqual(stored(), [uid]);
  await request.answer(SAVED);
  assert.deepEqual(stored(), []);
});

test("after a failure the same entry is sent again under the same ID", async () => {
  const outbox = open();
  const uid = outbox.add(card(1), LEFT);
  await tick();
  await onlyRequestTo(SAVE).drop();
  assert.deepEqual([outbox.failure, requestsTo(SAVE)], ["The server cannot be reached.", []]);
  await tick(1500);
  await onlyRequestTo(SAVE).refuse("Sign in again.");
  assert.equal(outbox.failure, "Sign in again.");
  await tick(1500);
  const retry = onlyRequestTo(SAVE);
  await retry.answer(SAVED);
  assert.deepEqual([sent(retry), outbox.failure, outbox.waiting], [[uid], "", []]);
});

test("behind a proxy, a server that is down is called unreachable too", async () => {
  const outbox = open();
  outbox.add(card(1), LEFT);
  await tick();
  await onlyRequestTo(SAVE).badGateway();
  assert.deepEqual([outbox.failure, outbox.waiting.length], ["The server cannot be reached.", 1]);
});

test("entries go in order, a hundred at a time, and one request at a time", async () => {
  const outbox = open();
  const uids = Array.from({ length: 130 }, (_, id) => outbox.add(card(id), LEFT));
  await tick();
  const first = onlyRequestTo(SAVE);
  uids.push(outbox.add(card(130), LEFT));
  await tick(3000);
  assert.deepEqual(requestsTo(SAVE), []);
  await first.answer(SAVED);
  assert.deepEqual([sent(first), sent(onlyRequestTo(SAVE))], [uids.slice(0, 100), uids.slice(100)]);
});

test("times follow the server's clock, and an undo comes after its verdict even if the clock goes back", () => {
  const before = open();
  before.clockOffset = 60_000;
  const target = before.add(card(1), LEFT);
  const judgedAt = Date.now() + 60_000;
  reloadPage(Date.now() - 3_600_000);
  const outbox = open();
  outbox.add(card(1), { type: "undo", target });
  assert.deepEqual(
    outbox.waiting.map(({ entry }) => [entry.type, entry.time]),
    [
      ["judge", judgedAt],
      ["undo", judgedAt + 1],
    ],
  );
});

test("what 0.2.0 left in the browser is sent, past a damaged entry and without another account's", () => {
  const entry = {
    type: "judge",
    answers: { overall: "tie" },
    reason: "",
    tags: [],
    confidence: null,
    ticket: "t",
    time: 5,
  };
  storage.setItem(`${PREFIX}damaged`, "{");
  storage.setItem(`${PREFIX}mine`, JSON.stringify({ uid: "mine", pair: 7, entry }));
  storage.setItem("preflab.outbox.workspace.12.theirs", JSON.stringify({ uid: "theirs", pair: 8, entry }));
  assert.equal(outboxOf("", "workspace.1"), outboxOf("", "workspace.1"));
  assert.deepEqual(onlyRequestTo(SAVE).body.entries, { mine: entry });
});

test("a refused entry blocks no other, is tried again at the next visit, and stays until it is discarded", async () => {
  const outbox = open();
  const [bad] = [outbox.add(card(1), LEFT), outbox.add(card(2), LEFT)];
  const refusal = { refused: { [bad]: "This pair has been erased." }, counts: null };
  await tick();
  await onlyRequestTo(SAVE).answer(refusal);
  await tick(5000);
  assert.deepEqual([stored(), requestsTo(SAVE), [...outbox.refused.keys()]], [[bad], [], [bad]]);
  reloadPage();
  const again = open();
  await onlyRequestTo(SAVE).answer(refusal);
  again.discardRefused();
  assert.deepEqual([stored(), again.refused.size], [[], 0]);
});

test("with storage full a verdict is still sent, and closing the tab is questioned until it is saved", async () => {
  storage.limitTo(0);
  const uid = open().add(card(1), LEFT);
  assert.equal(fire("beforeunload"), true);
  await tick();
  const request = onlyRequestTo(SAVE);
  await request.answer(SAVED);
  assert.deepEqual([sent(request), fire("beforeunload")], [[uid], false]);
});

test("another tab's entry is taken over, and forgotten when that tab has saved it", () => {
  const outbox = open();
  const queued = { uid: "other", pair: 3, entry: { type: "skip", ticket: "t", time: 1 } };
  fire("storage", { key: `${PREFIX}other`, newValue: JSON.stringify(queued) });
  assert.deepEqual(outbox.waiting, [queued]);
  fire("storage", { key: `${PREFIX}other`, newValue: null });
  assert.deepEqual(outbox.waiting, []);
});

test("counts are passed on only while their dataset is on the screen", async () => {
  const [outbox, counts, heard] = [open(), { pairs: 9, done: 1, contested: null }, [] as unknown[]];
  outbox.addEventListener("saved", (event) => heard.push((event as CustomEvent).detail));
  outbox.dataset = 1;
  for (const shown of [1, 2]) {
    outbox.add(card(shown), LEFT);
    await tick();
    outbox.dataset = shown;
    await onlyRequestTo(SAVE).answer({ refused: {}, counts });
  }
  assert.deepEqual(heard, [counts, null]);
});
