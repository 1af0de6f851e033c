FROM python:3.14-slim

RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
COPY . /source
RUN pip install --no-cache-dir -r /source/requirements.txt /source && rm -rf /source

RUN useradd --create-home lab
USER lab
WORKDIR /home/lab
ENV MALLOC_ARENA_MAX=2

EXPOSE 8501
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8501/_stcore/health', timeout=5)"]
CMD ["ensemble-lab", "--hosted", "--host", "0.0.0.0", "--port", "8501"]
