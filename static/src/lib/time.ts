/** An ISO time, in the reader's own zone and language. */
export const moment = (time: string) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
