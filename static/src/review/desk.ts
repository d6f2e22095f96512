// What a reviewer can do, apart from how it looks.
import { post } from "../lib/widget";
import { Draft, wellFormed } from "./draft";
import { Hand } from "./hand";
import { type Outbox, attempt, causeOf, outboxOf } from "./outbox";
import type { Answer, Briefing, Card, Entry, Lesson, Page, Ranks, View } from "./protocol";

interface Done {
  card: Card;
  uid: string;
  entry: Entry;
}

const MOST_UNDOS = 50;

export class Desk {
  readonly outbox: Outbox;
  readonly hand: Hand;
  briefing: Briefing | null = null;
  view: View = "rendered";
  /** After a calibration answer: what was expected. */
  lesson: Lesson | "asked" | null = null;
  message = "";
  /** Verdicts given since the page was opened. */
  count = 0;
  private done: Done[] = [];
  private current: Draft | null = null;

  constructor(private base: string, readonly page: Page, signal: AbortSignal, private changed: () => void) {
    this.outbox = outboxOf(base, page.owner);
    this.hand = new Hand(base, page.request, this.outbox, signal, { change: () => this.dealt(), edition: () => this.brief() });
    this.outbox.addEventListener("change", changed, { signal });
    this.brief();
    // So that undo still works after a reload.
    const key = `preflab.done.${page.owner}.${JSON.stringify(page.request)}`;
    attempt(() => (this.done = JSON.parse(sessionStorage.getItem(key) ?? "[]")));
    const remember = () => attempt(() => sessionStorage.setItem(key, JSON.stringify(this.done.slice(-5))));
    addEventListener("pagehide", remember, { signal });
    signal.addEventListener("abort", remember);
  }

  /** None until the guideline has come too, since it changes the layout. */
  get draft(): Draft | null {
    const card = this.briefing && this.hand.cards[0];
    if (card !== this.current?.card) [this.current, this.lesson] = [card ? new Draft(card) : null, null];
    return this.current;
  }

  get canUndo(): boolean {
    return !this.lesson && Boolean(this.done.length || this.draft?.answers.size || this.draft?.ranked);
  }

  get lastVerdict() {
    const last = this.done.findLast(({ entry }) => entry.type === "judge");
    return last?.entry.type === "judge" ? { ...last, entry: last.entry } : null;
  }

  /** Whether the dataset wants a reason that the last verdict lacks. */
  get owesReason(): boolean {
    return Boolean(this.briefing?.asks_reason) && this.lastVerdict?.entry.reason.trim() === "";
  }

  answer(answer: Answer | Ranks, criterion = this.draft?.criterion): void {
    const { draft } = this;
    if (!draft || criterion === undefined || this.lesson) return;
    draft.answer(criterion, answer);
    if (draft.criterion !== undefined) return;
    if (draft.card.purpose === "calibrate") return void this.calibrate(draft);
    this.noteReason(draft.reason);
    this.count += 1;
    this.finish(draft.card, draft.entry);
  }

  skip(): void {
    const card = this.draft?.card;
    if (!card) return;
    if (this.page.request.selection) this.hand.putOff(card);
    this.finish(card, { type: "skip" }, this.page.request.selection ? "" : undefined);
  }

  undo(): void {
    if (!this.canUndo || this.draft?.stepBack()) return;
    const { card, uid, entry } = this.done.pop()!;
    this.hand.putBack(card);
    this.current = new Draft(card);
    if (entry.type !== "judge") return;
    Object.assign(this.current, { reason: entry.reason, tags: entry.tags, confidence: entry.confidence });
    this.count = Math.max(0, this.count - 1);
    this.outbox.add(card, { type: "undo", target: uid });
  }

  explainLast(reason: string): void {
    const last = this.lastVerdict;
    if (!last || last.entry.reason === reason) return;
    last.entry.reason = wellFormed(reason);
    this.noteReason(reason);
    this.outbox.add(last.card, { type: "explain", target: last.uid, reason: last.entry.reason });
  }

  reuseReason(reason: string): void {
    if (this.owesReason) this.explainLast(reason);
    else if (this.draft) this.draft.reason = reason;
  }

  toggleRestricted(): void {
    const card = this.draft?.card;
    if (!card) return;
    card.restricted = !card.restricted;
    this.outbox.add(card, { type: "restrict", restricted: card.restricted });
  }

  toggleView(view: View): void {
    this.view = this.view === view ? "rendered" : view;
  }

  private finish(card: Card, entry: Entry, uid?: string): void {
    this.hand.next();
    this.message = "";
    const done = { card, entry, uid: "" };
    this.done = [...this.done.slice(1 - MOST_UNDOS), done];
    done.uid = uid ?? this.outbox.add(card, entry);
  }

  /** A known reason keeps its place, and so its key. */
  private noteReason(reason: string): void {
    const recent = this.briefing?.reasons ?? [];
    if (reason.trim() && !recent.includes(reason)) recent.splice(0, 5, reason, ...recent.slice(0, 4));
  }

  private async calibrate(draft: Draft): Promise<void> {
    this.lesson = "asked";
    let lesson: Lesson | null = null;
    try {
      lesson = await post<Lesson>(`${this.base}/api/review/calibrate`, { ticket: draft.card.ticket, answers: draft.entry.answers });
      this.message = "";
    } catch (error) {
      draft.answers.clear();
      this.message = causeOf(error);
    }
    if (draft === this.draft) this.lesson = lesson;
    this.changed();
  }

  private dealt(): void {
    if (!this.briefing && !this.hand.trouble) this.brief();
    this.changed();
  }

  private async brief(): Promise<void> {
    const fetched = await post<Briefing>(`${this.base}/api/review/briefing`, { dataset: this.page.request.dataset }).catch(() => null);
    if (fetched && fetched.version !== this.briefing?.version) this.briefing = fetched;
    this.changed();
  }
}
