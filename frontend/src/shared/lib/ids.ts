/** The id in a part of the URL, if it is one. */
export const parseId = (text = "") => (/^[1-9]\d{0,14}$/.test(text) ? Number(text) : undefined);
