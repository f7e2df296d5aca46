import { ApiError } from "./client";

const PROXY_LIMIT = "A proxy in front of Diskscape refuses a file of this size. Ask its administrator to allow more.";

function failure({ status, response }: XMLHttpRequest, file: File) {
  if (typeof response?.detail === "string") return response.detail;
  if (status === 413) return PROXY_LIMIT;
  const cause = status ? `The server answered with status ${status}` : "The connection was lost";
  return `${cause} while ${file.name} was sent. Add the file again, or read it with the diskscape command.`;
}

/** Not `fetch`, which does not tell how much has been sent. */
export const sendFile = <Answer>(path: string, file: File, onProgress: (sent: number) => void, signal?: AbortSignal) =>
  new Promise<Answer>((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", path);
    request.setRequestHeader("X-Requested-With", "diskscape");
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded }) => onProgress(loaded);
    request.onloadend = () =>
      request.status < 300 && request.response
        ? resolve(request.response)
        : reject(new ApiError(failure(request, file), request.status));
    signal?.addEventListener("abort", () => request.abort());
    onProgress(0);
    request.send(file);
  });
